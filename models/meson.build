model_sources = files('built_in.c')
