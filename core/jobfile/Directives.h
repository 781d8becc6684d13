#pragma once

#include "jobfile/Interpreter.h"
#include "jobfile/Options.h"

namespace weft::jobfile {

constexpr OptionSyntax slurmSyntax{
    .flags =
        "E H I K O Q V X Z h k l s u v bcast compress contiguous disable-status exact exclusive get-user-env hold "
        "ignore-pbs immediate kill-on-bad-exit label multi-prog nice no-kill no-requeue no-shell overcommit overlap "
        "oversubscribe parsable preserve-env propagate pty quiet reboot requeue spread-job test-only unbuffered "
        "use-min-nodes verbose whole container-entrypoint container-entrypoint-log container-mount-home "
        "container-readonly container-remap-root container-writable no-container-entrypoint "
        "no-container-mount-home no-container-remap-root"};

// The options of a script's #SBATCH lines. Notes what sbatch would refuse, if the script has any or `isSubmitted`.
std::vector<Option> batchDirectives(Interpreter& shell, const Traced& script, bool isSubmitted);

} // namespace weft::jobfile
