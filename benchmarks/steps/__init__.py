"""Time stepping: many steps of one stencil, beside peers that make a pass for each."""
