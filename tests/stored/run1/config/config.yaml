limits: {samples: 10000000000000, memory_mb: 10000000000000}
downloads: true
