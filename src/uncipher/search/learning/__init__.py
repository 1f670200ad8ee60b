"""EM and Gibbs sampling (Ravi & Knight 2011), which serve both letter ciphers and word codes."""
