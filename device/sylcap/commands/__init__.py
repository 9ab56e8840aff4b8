"""One module for each subcommand of `sylcap`. Each is imported only when it runs, since imports cost memory."""
