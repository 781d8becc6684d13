# Writes OUTPUT, a source file holding each of FILES (paths below ROOT, sorted) as bytes.
set(table "")
foreach(file IN LISTS FILES)
    file(READ ${ROOT}/${file} hex HEX)
    file(SIZE ${ROOT}/${file} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND table "        {\"${file}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/Embedded.h\"

std::span<const weft::EmbeddedFile> weft::embeddedFiles() {
    static constexpr EmbeddedFile files[] = {
${table}    };
    return files;
}
")
