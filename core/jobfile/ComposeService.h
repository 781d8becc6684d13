#pragma once

#include "jobfile/ComposeValues.h"
#include "jobfile/Interpreter.h"

namespace weft::jobfile {

// A service of a Compose project, read as the `docker run` that it amounts to.
class ComposeService {
public:
    // `layers` are its definitions, each laid over those before it.
    ComposeService(std::vector<Yaml> layers, const ComposeValues& values)
        : m_layers(std::move(layers)), m_values(&values) {}

    // Of the last layer that has it.
    Yaml last(std::string_view path) const;
    // The items of that list in all layers.
    std::vector<Yaml> all(std::string_view path) const;
    std::string text(std::string_view path) const { return m_values->filled(last(path)).chars(); }
    bool usesGpus() const { return !gpus().empty(); }

    // `network` is the service whose network it has.
    void start(Interpreter& shell, Sources& sources, const ComposeService& network, Place where) const;

private:
    std::vector<Yaml> inLayers(std::string_view path) const;
    std::string gpus() const;
    std::vector<Assignment> variables(Interpreter& shell, Sources& sources) const;
    Fields options() const;
    Fields words(std::string_view key) const;

    std::vector<Yaml> m_layers;
    const ComposeValues* m_values;
};

// A file that a Compose file names at `from`, relative to the folder of the file `base`.
std::optional<FileId> followBeside(Sources& sources, FileId base, const Traced& path, Place from);

} // namespace weft::jobfile
