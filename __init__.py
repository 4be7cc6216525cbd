"""Rigwatch finds the channel that is going wrong on a durability test rig."""
