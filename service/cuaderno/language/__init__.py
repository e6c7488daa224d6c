"""What Cuaderno knows of English, Spanish and Chinese. No I/O."""
