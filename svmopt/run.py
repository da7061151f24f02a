"""The entry point: `python -m svmopt.run COMMAND`, also installed as `svmopt`."""

from svmopt.cli.main import main

if __name__ == "__main__":
    main()
