"""Local and hosted models. Each loads on first use, so that nothing imports torch until it has to."""
