"""The yardstick for many at once: `python bare_threads.py URL N AT_ONCE`, with a client for each thread."""

import sys
from concurrent.futures import ThreadPoolExecutor

from bare_loop import main  # type: ignore[import-not-found]

if __name__ == "__main__":
    url, conversations, at_once = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    main(url, 0)  # so that the threads find httpx loaded
    with ThreadPoolExecutor(at_once) as threads:
        list(threads.map(main, [url] * at_once, [conversations // at_once] * at_once))
