"""Alt text where it lives: in pages, templates, components and exports, each with its position."""
