"""The command line, a file a command. Each imports what it needs only when it runs, which keeps --help quick."""
