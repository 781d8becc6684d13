#include "ui/plan/WithoutFlags.h"

#include <QObject>
#include <QRegularExpression>

namespace weft::ui {

QString withoutFlags(QString advice) {
    constexpr std::pair<const char*, const char*> places[] = {
        {"`--rung [a-z-]+` tries", "with only this rung ticked under Options, it is tried"},
        {"`--nccl-tests` names its folder", "name its folder under Options"},
        {"`--set ([^`]+)`", "`\\1` in the plan"},
        {"with `--nodelist`", "in the plan, under Where > More"},
        {"`weft probe --via local` reads it", "connect to this machine first"}};
    if (advice.contains(u"--"))
        for (const auto& [flag, place] : places)
            advice.replace(QRegularExpression(QLatin1String(flag)), QObject::tr(place));
    return advice;
}

} // namespace weft::ui
