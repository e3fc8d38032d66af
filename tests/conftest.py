"""Settings and fixtures for the whole suite."""

from hypothesis import HealthCheck, settings

# `short` is seeded, so that a run of the suite is repeatable; `long` explores.
settings.register_profile(
    "short", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", deadline=None, max_examples=20_000, suppress_health_check=list(HealthCheck)
)
settings.load_profile("short")
