"""Jobs that leave the machine: each is paid for once, whatever breaks. This needs the extra `devices`."""
