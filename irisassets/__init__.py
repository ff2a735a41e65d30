"""A data catalog for iris biometrics."""
