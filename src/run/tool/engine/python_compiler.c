#include "run/tool/engine/python_compiler.h"

#include "base/file.h"
#include "model/table/table.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * It takes four lines for each module, and answers 1 once it has written the file. It imports only
 * what is built in, so none of the user's code runs. Other names, such as those of pytest's
 * rewritten modules, are left alone. So is a module that gives a warning or an error, since the
 * benchmark must get that itself.
 */
static const char program[] =
    "import sys, posix, marshal, _warnings, _frozen_importlib_external as importer\n"
    "_warnings.filters[:] = [('error', None, Warning, None, 0)]\n"
    "def answer(real, seen, name, output):\n"
    "    tag, *level = name.decode().split('.')[1:-1]\n"
    "    if tag != sys.implementation.cache_tag: return b'0'\n"
    "    status = posix.stat(real)\n"
    "    code = compile(open(real, 'rb').read(), seen, 'exec', dont_inherit=True,\n"
    "                   optimize=int(level[0][4:]) if level else 0)\n"
    "    header = [0, int(status.st_mtime), status.st_size]\n"
    "    with open(output, 'wb') as file:\n"
    "        file.write(importer.MAGIC_NUMBER)\n"
    "        for word in header: file.write((word % 2**32).to_bytes(4, 'little'))\n"
    "        file.write(marshal.dumps(code))\n"
    "    return b'1'\n"
    "for lines in zip(*[sys.stdin.buffer] * 4):\n"
    "    try: done = answer(*[line[:-1] for line in lines])\n"
    "    except Exception: done = b'0'\n"
    "    posix.write(1, done)\n";

/* One interpreter that waits for modules. */
typedef struct {
    GPid pid;
    Descriptor socket; /* -1 if it did not start */
} Server;

struct PythonCompiler {
    const char *scratch;
    char **environment;
    GHashTable *servers; /* by the interpreter's path */
    size_t file_count;
};

static void server_free(void *data)
{
    Server *server = data;
    if (server->socket >= 0) {
        kill(server->pid, SIGKILL);
        waitpid(server->pid, NULL, 0);
    }
    descriptor_close(&server->socket);
    g_free(server);
}

PythonCompiler *python_compiler_new(const char *scratch, char **environment)
{
    PythonCompiler *compiler = g_new(PythonCompiler, 1);
    *compiler =
        (PythonCompiler){scratch, environment,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, server_free), 0};
    return compiler;
}

void python_compiler_free(PythonCompiler *compiler)
{
    g_hash_table_unref(compiler->servers);
    g_free(compiler);
}

static Server *start_server(const PythonCompiler *compiler, const char *interpreter)
{
    Server *server = g_new(Server, 1);
    *server = (Server){0, -1};
    Descriptor ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return server;
    if (g_spawn_async_with_fds(
            compiler->scratch, (char **)NAMES(interpreter, "-BSs", "-c", program),
            compiler->environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
            NULL, &server->pid, ends[1], ends[1], -1, NULL))
        server->socket = ends[0];
    else
        close(ends[0]);
    close(ends[1]);
    return server;
}

char *python_compiler_answer(PythonCompiler *compiler, Slice question)
{
    if (!compiler->environment || slice_count(question, '\n') != 3 ||
        strchr(compiler->scratch, '\n'))
        return g_strdup("");
    g_autofree char *interpreter = slice_copy(slice_take_until(&question, '\n'));
    if (!g_hash_table_contains(compiler->servers, interpreter))
        g_hash_table_insert(compiler->servers, g_strdup(interpreter),
                            start_server(compiler, interpreter));
    const Server *server = g_hash_table_lookup(compiler->servers, interpreter);

    g_autofree char *output =
        g_strdup_printf("%s/%zu.pyc", compiler->scratch, compiler->file_count++);
    g_autofree char *request =
        g_strdup_printf("%.*s\n%s\n", (int)question.length, question.start, output);
    char done = '0';
    if (send(server->socket, request, strlen(request), MSG_NOSIGNAL) > 0)
        TEMP_FAILURE_RETRY(recv(server->socket, &done, 1, 0));
    return done == '1' ? g_steal_pointer(&output) : g_strdup("");
}
