law_files = files()
