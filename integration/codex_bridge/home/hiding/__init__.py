"""What follows from hiding an entity: where its values travel, and how they are kept out of each answer."""
