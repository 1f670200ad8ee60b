"""The `uncipher` command: parse, call the public API, show."""
