"""The models' definitions, in torch. Training and export import them; serving does not."""
