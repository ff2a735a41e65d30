load_from:
  - python_module:
      module_name: irisassets.definitions
      location_name: irisassets
