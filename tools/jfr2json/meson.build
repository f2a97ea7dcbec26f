jfr2json = executable('jfr2json', 'main.cpp', kwargs: tool_options)
