"""Writers of the dump server's formats, shared by the demo and the benchmark corpus."""
