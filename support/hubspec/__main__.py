from hubspec.cli import main

main()
