#include "ui/report/HandOver.h"

#include "base/Write.h"
#include "snapshot/Redactor.h"
#include "snapshot/Snapshot.h"
#include "tasks/Report.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFileInfo>
#include <QPushButton>

namespace weft::ui {
namespace {

class ReportDialog : public QDialog {
public:
    ReportDialog(QWidget* parent, const Session& session, const OpenResults& earlier)
        : QDialog(parent), m_session(session) {
        setObjectName("reportDialog");
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(HandOver::tr("Export report"));
        m_settings->addItem(session.plan() ? HandOver::tr("The Plan page (%1)").arg(qs(session.plan()->profile))
                                           : HandOver::tr("The profile that fits best"));
        if (session.job(JobSource::Check))
            m_settings->addItem(HandOver::tr("The job on the Check page"));
        const bool hasAny = !measuredPaths().empty() || !session.results().pasted.empty();
        m_measurements->setEnabled(hasAny);
        const auto wasOpen = [&](const auto& member) {
            return std::ranges::any_of(session.results().*member,
                                       [&](const auto& one) { return contains(earlier.*member, one); });
        };
        m_measurements->setChecked(hasAny && !wasOpen(&OpenResults::files) && !wasOpen(&OpenResults::pasted));
        QPushButton* cancel = button(HandOver::tr("Cancel"), "cancel");
        QPushButton* save = button(HandOver::tr("Export…"), "export", Emphasis::Main);
        setLayout(padded(
            column(
                {new Label(HandOver::tr("One HTML file with the verdict, the rails, each bad port, the findings, the "
                                        "settings with their reasons, and the topology.")),
                 column({captionFor(HandOver::tr("&Settings from"), m_settings), m_settings}, em() / 4),
                 column(
                     {m_measurements,
                      new Label(hasAny ? HandOver::tr(
                                             "This cluster's verify and tuning runs, and the results on the Runs page.")
                                       : HandOver::tr("None yet: verify the plan, or open results on the Runs page."),
                                Mark::Muted)},
                     em() / 4),
                 column({m_redact, new Label(HandOver::tr("Host names, addresses and GUIDs get stand-ins. The "
                                                          "findings stay the same."),
                                             Mark::Muted)},
                        em() / 4),
                 Stretch{}, row({Stretch{}, cancel, save})},
                em()),
            em(), em()));
        save->setDefault(true);
        setMinimumWidth(30 * em());
        resize(minimumWidth(), heightForWidth(minimumWidth()));
        connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
        connect(save, &QPushButton::clicked, this, &QDialog::accept);
    }

    ReportRequest request() const {
        ReportRequest request{.title = m_session.title().toStdString(),
                              .plan = m_session.plan().value_or(Plan()),
                              .redact = m_redact->isChecked()};
        if (const JobPtr job = m_session.job(JobSource::Check); job && m_settings->currentIndex() == 1)
            request.job = *job;
        if (!m_measurements->isChecked())
            return request;
        request.measured = measuredPaths();
        for (const NamedText& pasted : m_session.results().pasted)
            request.pastedResults[pasted.name.toStdString()] = pasted.text;
        return request;
    }

private:
    Names measuredPaths() const {
        Names paths = runsToReport(m_session.held().runs);
        for (const QString& path : m_session.results().files)
            paths.push_back(path.toStdString());
        return paths;
    }

    const Session& m_session;
    QComboBox* m_settings = named(new QComboBox, "settings", HandOver::tr("Settings from"));
    QCheckBox* m_measurements = named(new QCheckBox(HandOver::tr("Include &measurements")), "measurements");
    QCheckBox* m_redact = named(new QCheckBox(HandOver::tr("&Redact")), "redact");
};

} // namespace

HandOver::HandOver(QWidget* window, Session& session)
    : QObject(window),
      exportReport(makeAction(this, "exportReport", tr("&Export report…"), {}, [this] { askAboutReport(); })),
      saveRedacted(
          makeAction(this, "saveRedacted", tr("Export redac&ted snapshot…"), {}, [this] { writeRedactedSnapshot(); })),
      m_window(window), m_session(session) {
    const auto enable = [this] {
        for (QAction* action : {exportReport, saveRedacted})
            action->setEnabled(m_session.assessment() && !m_session.holdsBack());
    };
    connect(&session, &Session::clusterChanged, this, enable);
    connect(&session, &Session::clusterReplaced, this, [this] { m_earlierResults = m_session.results(); });
    enable();
}

QString HandOver::suggestedName(bool redacted, const char* ending) const {
    const QString own = QFileInfo(m_session.title()).baseName().section(u':', -1).remove(u'@').replace(u' ', u'-');
    return (redacted ? QStringLiteral("redacted") : own) + QLatin1String(ending);
}

void HandOver::askAboutReport() {
    auto* dialog = new ReportDialog(m_window, m_session, m_earlierResults);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        const ReportRequest request = dialog->request();
        const QString path =
            askFileToSave(m_window, tr("Export report"), suggestedName(request.redact, "-report.html"));
        if (path.isEmpty() || !m_session.assessment())
            return;
        m_session.tell(Mark::Note, tr("Writing the report…"));
        m_reporter.run(
            [assessment = m_session.assessment(), request, file = path.toStdString()] {
                return makeReport(assessment->cluster, request).and_then([&file](const Report& report) {
                    return writeFile(file, sealed(report.html, Product::Report));
                });
            },
            [this, path](const Result<Written>& written) { m_session.tellSaved(path, written); });
    });
    dialog->open();
}

void HandOver::writeRedactedSnapshot() {
    const QString path = askFileToSave(m_window, tr("Export redacted snapshot"), suggestedName(true, ".json"));
    if (path.isEmpty() || !m_session.assessment())
        return;
    if (QFileInfo::exists(path) && QFileInfo(path) == QFileInfo(m_session.source()))
        return m_session.tell(Mark::Error, tr("That is the snapshot itself, whose real names would be lost."));
    m_redactor.run([assessment = m_session.assessment(),
                    file = path.toStdString()] { return saveCluster(redacted(assessment->cluster), file); },
                   [this, path](const Result<Written>& written) { m_session.tellSaved(path, written); });
}

} // namespace weft::ui
