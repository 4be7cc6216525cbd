"""From scores to the traffic light."""
