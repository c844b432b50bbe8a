"""Front doors: thin views of the tools."""
