"""The first job: finding which entities of two graphs are the same. Begin with `api` and `presets`."""
