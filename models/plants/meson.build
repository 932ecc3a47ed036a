plant_files = files('wing_rock.yaml')
