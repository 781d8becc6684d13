#include "base/Shell.h"
#include "base/Write.h"
#include "catalog/Families.h"
#include "tasks/Check.h"
#include "ui/shell/MainWindow.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QCoreApplication>
#include <QFileInfo>
#include <QImage>
#include <QOperatingSystemVersion>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>

#include <fmt/format.h>

namespace weft::ui {
namespace {

constexpr int badUsage = 2;

int refuse(const QString& message) {
    fmt::print(stderr, "weft-gui: {}\n", message.toStdString());
    return badUsage;
}

void declareOptions(QCommandLineParser& parser) {
    const auto add = [&parser](const char* name, const char* value, const QString& help) {
        parser.addOption({qs(name), help, qs(value)});
    };
    parser.setApplicationDescription(QObject::tr("Weft's window."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument(qs("CLUSTER"), QObject::tr("A snapshot file, @NAME or demo:NAME."), qs("[CLUSTER]"));
    add("page", "NAME",
        QObject::tr("Start on this page: cluster, node, fabric, repair, plan, verify, check, logs or learn."));
    add("node", "NAME", QObject::tr("Select this node."));
    add("job", "FILE", QObject::tr("Open this job file, or folder of jobs, on the Check page."));
    add("log", "FILE", QObject::tr("Open this log or folder on the Runs page. May be repeated."));
    add("lab", "ID", QObject::tr("Open this lab on the Learn page."));
    add("set", "NAME=VALUE", QObject::tr("What if: suppose this variable. May be repeated."));
    add("nccl", "VERSION", QObject::tr("What if: suppose this version of NCCL."));
    add("ucx", "VERSION", QObject::tr("What if: suppose this version of UCX."));
    add("port-down", "NODES:DEVICE", QObject::tr("What if: suppose that this port is down. May be repeated."));
    add("theme", "NAME", QObject::tr("Use the light or the dark theme, this time."));
    add("screenshot", "FILE", QObject::tr("Save a picture of the window, and exit."));
}

// Without a display Qt would abort, even for --help.
bool hasDisplay() {
    return QOperatingSystemVersion::currentType() != QOperatingSystemVersion::Unknown ||
           std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

QString checksumOfPixels(const QImage& picture) {
    const QImage plain = picture.convertToFormat(QImage::Format_RGB32);
    return QString::number(qChecksum({plain.constBits(), plain.sizeInBytes()}));
}

// A picture's seal is among its texts.
int savePicture(QImage picture, const QString& file) {
    const QString key = QStringLiteral("Weft checksum");
    picture.setText(key, checksumOfPixels(picture));
    QBuffer bytes;
    if (!picture.save(&bytes, QFileInfo(file).suffix().toLatin1().constData()))
        return refuse(QObject::tr("cannot write a picture to %1").arg(file));
    const auto written = writeFile(file.toStdString(), bytes.data().toStdString(), [&key](const std::string& earlier) {
        const QImage old = QImage::fromData(QByteArray::fromStdString(earlier));
        return old.text(key) == checksumOfPixels(old) ? "" : notWeftsOwn;
    });
    if (!written)
        return refuse(qs(written.error().text()));
    if (!written->note.empty())
        std::fprintf(stderr, "%s\n", written->note.c_str());
    return 0;
}

// Once nothing is being worked out any more. Trouble on the way ends the program instead.
void photograph(MainWindow& window, const QString& file) {
    QObject::connect(&window.session(), &Session::told, &window, [](Mark mark, const QString& text) {
        if (mark == Mark::Error)
            QCoreApplication::exit(refuse(text));
    });
    window.resize(1366, 768);
    auto* poll = new QTimer(&window);
    QObject::connect(poll, &QTimer::timeout, &window, [&window, file, wasSettled = false]() mutable {
        if (std::exchange(wasSettled, isSettled(window)) && wasSettled)
            QCoreApplication::exit(savePicture(window.grab().toImage(), file));
    });
    poll->start(std::chrono::milliseconds(20));
}

bool asksWhatIf(const QCommandLineParser& parser) {
    return parser.isSet(qs("set")) || parser.isSet(qs("nccl")) || parser.isSet(qs("ucx")) ||
           parser.isSet(qs("port-down"));
}

void supposeWhatWasAsked(MainWindow& window, const QCommandLineParser& parser) {
    Names variables;
    for (const QString& assignment : parser.values(qs("set")))
        variables.push_back(assignment.toStdString());
    const auto nccl = parseNcclVersion(parser.value(qs("nccl")).toStdString());
    const auto ucx = parseUcxVersion(parser.value(qs("ucx")).toStdString());
    if (nccl && ucx)
        window.workspace().suppose(qs(shellWords(variables)), parser.values(qs("port-down")).join(u' '), *nccl, *ucx);
    else
        window.session().complain(nccl ? ucx.error() : nccl.error());
}

void openWhatWasAsked(MainWindow& window, const QCommandLineParser& parser) {
    // The first workspace has no cluster yet, and so takes the one that is opened.
    Workspace& workspace = window.workspace();
    Session& session = workspace.session();
    const auto whenOpen = [&window, &session, &parser](Workspace& opened) {
        if (parser.isSet(qs("page")) && session.saved())
            opened.showPage(parser.value(qs("page")));
        if (asksWhatIf(parser))
            supposeWhatWasAsked(window, parser);
        const std::string name = parser.value(qs("node")).toStdString();
        if (name.empty())
            return;
        if (session.assessment()->entry(name))
            session.select(name);
        else if (const auto node = findNode(*session.assessment(), name))
            session.select((*node)->node->name);
        else
            session.complain(node.error());
    };
    if (parser.positionalArguments().isEmpty())
        window.reopenLast(std::ranges::none_of(std::array{"job", "log", "lab", "page"},
                                               [&parser](const char* name) { return parser.isSet(qs(name)); }));
    else
        window.open(parser.positionalArguments().front(), whenOpen);
    if (parser.isSet(qs("job")))
        workspace.openJob(parser.value(qs("job")));
    if (parser.isSet(qs("log")))
        session.openLogs(parser.values(qs("log")));
    if (parser.isSet(qs("lab")))
        session.openLab(parser.value(qs("lab")));
    if (parser.isSet(qs("page")))
        workspace.showPage(parser.value(qs("page")));
}

int runWindow(int argc, char** argv) {
    const bool canShow = hasDisplay();
    if (!canShow)
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QApplication::setOrganizationName(qs("weft"));
    QApplication::setApplicationName(qs("weft-gui"));
    QApplication::setApplicationVersion(qs(WEFT_VERSION));
    QSettings::setDefaultFormat(QSettings::IniFormat);

    QCommandLineParser parser;
    declareOptions(parser);
    if (!parser.parse(QApplication::arguments()))
        return refuse(parser.errorText());
    parser.process(application); // for --help and --version
    const QString theme = parser.value(qs("theme"));
    const bool takesPicture = parser.isSet(qs("screenshot"));
    if (parser.positionalArguments().size() > 1)
        return refuse(QObject::tr("give at most one cluster"));
    if (parser.positionalArguments().isEmpty() && asksWhatIf(parser))
        return refuse(QObject::tr("--set, --nccl, --ucx and --port-down need a cluster"));
    if (!theme.isEmpty() && theme != u"light" && theme != u"dark")
        return refuse(QObject::tr("the themes are light and dark"));
    if (!canShow && !takesPicture)
        return refuse(QObject::tr("there is no display; `weft` does the same on the command line"));

    // A picture does not depend on the user's settings, and does not change them.
    std::optional<QTemporaryDir> throwaway;
    if (takesPicture) {
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, throwaway.emplace().path());
        qputenv("XDG_STATE_HOME", throwaway->path().toLocal8Bit());
    }
    applyScheme(theme.isEmpty() ? savedScheme() : theme == u"dark" ? Scheme::Dark : Scheme::Light);
    MainWindow window;
    window.setProperty(leavesNoTrace, takesPicture);
    if (parser.isSet(qs("page")) && !window.workspace().pageNames().contains(parser.value(qs("page"))))
        return refuse(QObject::tr("the pages are %1").arg(window.workspace().pageNames().join(qs(", "))));
    if (takesPicture)
        photograph(window, parser.value(qs("screenshot")));
    window.show();
    if (const auto loaded = loadSiteFamilies(); !loaded)
        window.session().complain(loaded.error());
    openWhatWasAsked(window, parser);
    return QApplication::exec();
}

} // namespace
} // namespace weft::ui

int main(int argc, char** argv) { return weft::ui::runWindow(argc, argv); }
