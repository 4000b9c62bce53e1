"""Training the name model, which both jobs use. `service.name_model` asks it about names."""
