"""PKCS #11, both ways: `client` uses a token, and module.c with `objects` makes one of a folder."""
