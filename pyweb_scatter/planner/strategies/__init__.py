"""Strategies turn a layout into a plan. They never see a device."""
