/* A Windows `makensis` that runs Linux's and waits for it. NSIS's own needs a 32-bit Wine. */
#include <string.h>
#include <windows.h>

int wmain(int count, wchar_t **words) {
    char *(*unix_path)(const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    int (*run)(char **, int) =
        (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    char **translated = calloc(count + 1, sizeof(char *));

    translated[0] = "makensis";
    for (int at = 1; at < count; at++) {
        wchar_t *colon = wcsstr(words[at], L":\\"); /* a path runs from its drive to the end */
        char *path = colon ? unix_path(colon - 1) : "";
        int before_path = colon ? colon - 1 - words[at] : wcslen(words[at]);
        int room = 3 * before_path;
        char *word = translated[at] = calloc(room + strlen(path) + 1, 1);

        WideCharToMultiByte(CP_UTF8, 0, words[at], before_path, word, room, NULL, NULL);
        if (word[0] == '/') word[0] = '-';
        strcat(word, path);
    }
    return run(translated, TRUE);
}
