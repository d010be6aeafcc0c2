package ruleid

// PublishedServer is the rule about what a project only publishes for others.
const PublishedServer = "published-server"
