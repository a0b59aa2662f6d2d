"""The protocols of model servers. Each is one file, which reads and writes the neutral forms of `forms`."""
