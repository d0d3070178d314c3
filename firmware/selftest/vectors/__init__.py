"""The self-test's known answers, one file a core."""
