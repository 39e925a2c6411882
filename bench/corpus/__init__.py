"""A synthetic dump server with the sizes, skew and compression ratios of English Wikipedia's.

Every page, title, category link and count is a pure function of the seed and a number. So any chunk of
any file can be made on its own, in parallel and in constant memory, and the files agree with each other.
"""
