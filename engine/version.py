"""The version of Durbar, which packaging reads from here and every stored file records."""

VERSION = "0.2.0"
