"""What every tool does and touches, and what changed, for a person who reviews it."""
