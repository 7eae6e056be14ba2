/* The web address of a repository, from that of its remote. */
#pragma once

/* "https://host/team/project", with no user or password. NULL if the remote is not on a server. */
char *remote_web_address(const char *remote);
