"""CipherGAN (Gomez et al. 2018): the only package that imports PyTorch."""
