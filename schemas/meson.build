builtin_schemas = files('base-types.json', 'profiling.json')
install_data(builtin_schemas, 'schema-language.json', 'default.jfc', 'profile.jfc',
             install_dir: get_option('datadir') / 'jfr')
