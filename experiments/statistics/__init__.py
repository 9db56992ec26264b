"""Arrays in, numbers out: means by cluster, gaps, control variates and multiple tests."""
