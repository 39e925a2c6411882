"""What every layer uses: errors, dates, progress, threads, atomic files and the compiler."""
