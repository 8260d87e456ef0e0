//! Terraform source, plans and state, read into inventories. Knows nothing of pairing.
