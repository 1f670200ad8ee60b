"""The cipher families, one file each. `uncipher.ciphers.registry` lists them."""
