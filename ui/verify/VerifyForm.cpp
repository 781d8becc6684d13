#include "ui/verify/VerifyForm.h"

#include "base/Words.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Prompts.h"
#include "ui/widgets/Words.h"
#include "verify/Tuning.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QRegularExpressionValidator>
#include <QSettings>
#include <QSpinBox>
#include <QToolButton>

namespace weft::ui {
namespace {

// The rest of how to log in is as in the Connect dialog.
std::string connectSetting(const char* name) {
    return QSettings().value(QStringLiteral("connect/") + QLatin1String(name)).toString().trimmed().toStdString();
}

QBoxLayout* captioned(const QString& caption, QWidget* field) {
    return column({captionFor(caption, field), field}, em() / 4);
}

} // namespace

std::string VerifyForm::Field::text() const { return row->isHidden() ? "" : edit->text().trimmed().toStdString(); }

VerifyForm::VerifyForm()
    : m_kind(named(new QComboBox, "verifyKind", tr("What to measure"))),
      m_way(named(new QComboBox, "verifyWay", tr("How to reach the nodes"))),
      m_collective(named(new QComboBox, "verifyCollective")), m_repeats(named(new QSpinBox, "verifyRepeats")),
      m_more(named(new QToolButton, "verifyMore")) {
    m_kind->addItems(
        {tr("Prove the fabric"), tr("Try changes of setting"), tr("Try SHARP"), tr("Try the PCIe recipe")});
    m_way->addItems({tr("Over SSH"), tr("Through Slurm"), tr("As Kubernetes jobs"), tr("On this machine")});
    m_more->setText(tr("More options"));
    m_more->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_more->setAutoRaise(true);
    m_more->setCheckable(true);
    auto* form = column({m_kind}, em() * 2 / 3);
    m_changes = addField(form, "verifyChanges", tr("Changes, each tried by itself"), tr("such as NCCL_MIN_CTAS=16"));
    m_tuning = makeTuningRow();
    form->addWidget(m_tuning);
    form->addWidget(m_way);
    m_login = addField(form, "verifyLogin", tr("Login node"), tr("empty to run from here"), "connect/login");
    m_config = addField(form, "verifyConfig", tr("SSH config"), qs("~/.ssh/config"), "connect/config");
    m_tests =
        addField(form, "verifyTests", tr("Folder of nccl-&tests on the nodes"), tr("on the PATH"), "verify/tests");
    m_parent = addField(form, "verifyParent", tr("&Keep the results in"), tr("your home folder"), "verify/folder");
    form->addLayout(row({m_more, Stretch{}}));
    m_extras = makeExtras();
    form->addWidget(m_extras);
    setLayout(form);

    connect(m_way, &QComboBox::currentIndexChanged, this, [this] { m_wayIsChosen = true; });
    for (const QComboBox* box : {m_kind, m_way, m_collective})
        connect(box, &QComboBox::currentIndexChanged, this, &VerifyForm::changed);
    for (const QComboBox* box : {m_kind, m_way})
        connect(box, &QComboBox::currentIndexChanged, this, &VerifyForm::purposeChanged);
    connect(m_repeats, &QSpinBox::valueChanged, this, &VerifyForm::changed);
    connect(m_more, &QToolButton::toggled, this, &VerifyForm::showFields);
    connect(this, &VerifyForm::changed, this, &VerifyForm::showFields);
    showFields();
}

// A field starts from `setting`. Only this form's own settings are written back.
VerifyForm::Field VerifyForm::addField(QBoxLayout* to, const char* name, const QString& caption, const QString& hint,
                                       const char* setting) {
    QLineEdit* edit = named(new QLineEdit, name, QString(caption).remove(u'&'));
    edit->setPlaceholderText(hint);
    edit->setProperty("setting", qs(setting));
    QWidget* line = widgetOf(captioned(caption, edit));
    to->addWidget(line);
    connect(edit, &QLineEdit::textEdited, this, [this, key = qs(setting)](const QString& text) {
        if (key.startsWith(u"verify/"))
            QSettings().setValue(key, text);
        Q_EMIT changed();
    });
    return {line, edit};
}

QWidget* VerifyForm::makeTuningRow() {
    for (const std::string& collective : tunableCollectives())
        m_collective->addItem(qs(collective));
    m_repeats->setRange(verify::fewestRepeats, verify::mostRepeats);
    m_repeats->setValue(VerifyRequest().repeats);
    return widgetOf(row({captioned(tr("Collective"), m_collective), captioned(tr("Runs of each"), m_repeats)}));
}

QWidget* VerifyForm::makeExtras() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setSpacing(em() / 4);
    const std::vector<verify::Rung> rungs = verify::allRungs();
    const auto rows = static_cast<int>(rungs.size() + 1) / 2;
    for (const verify::Rung rung : rungs) {
        QCheckBox* box = m_rungs.emplace_back(new QCheckBox(qs(nameOf(rung))));
        box->setObjectName(qs("rung-") + box->text());
        box->setToolTip(qs(titleOf(rung)));
        box->setChecked(true);
        grid->addWidget(box, static_cast<int>(rung) % rows, static_cast<int>(rung) / rows);
        connect(box, &QCheckBox::toggled, this, &VerifyForm::changed);
    }
    m_ladder = widgetOf(column({new Label(tr("Rungs")), grid}, em() / 4));
    auto* extras = column({m_ladder}, em() * 2 / 3);
    m_limit = addField(extras, "verifyLimit", tr("Seconds for each test"),
                       tr("%1 for RDMA, %2 for nccl-tests")
                           .arg(verify::usualRdmaLimit.count())
                           .arg(verify::usualCollectiveLimit.count()));
    m_limit.edit->setValidator(
        new QRegularExpressionValidator(QRegularExpression(QStringLiteral("([1-9][0-9]{0,4})?")), this));
    m_time = addField(extras, "verifyTime", tr("Time of the allocation"), tr("as for salloc --time"));
    m_job = addField(extras, "verifyJob", tr("Job id"), tr("to use a job that is running"));
    return widgetOf(extras);
}

void VerifyForm::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    for (const Field& field : {m_login, m_config, m_tests, m_parent})
        if (!field.edit->isModified())
            field.edit->setText(QSettings().value(field.edit->property("setting").toString()).toString());
    Q_EMIT changed();
}

void VerifyForm::showFields() {
    m_changes.row->setVisible(purpose() == Purpose::Changes);
    m_tuning->setVisible(purpose() != Purpose::Ladder);
    m_ladder->setVisible(purpose() == Purpose::Ladder);
    m_login.row->setVisible(way() == Via::Ssh || way() == Via::Slurm);
    m_config.row->setVisible(way() == Via::Ssh || !m_login.text().empty());
    for (const Field& field : {m_time, m_job})
        field.row->setVisible(way() == Via::Slurm);
    m_more->setIcon(icon(m_more->isChecked() ? "expanded" : "collapsed"));
    m_extras->setVisible(m_more->isChecked());
}

void VerifyForm::suggestWay(Via via) {
    if (m_wayIsChosen)
        return;
    const QSignalBlocker quiet(m_way);
    m_way->setCurrentIndex(static_cast<int>(via));
    showFields();
}

Via VerifyForm::way() const { return static_cast<Via>(m_way->currentIndex()); }
VerifyForm::Purpose VerifyForm::purpose() const { return static_cast<Purpose>(m_kind->currentIndex()); }

NodeAccess VerifyForm::access() const {
    NodeAccess plan{.via = way(), .login = m_login.text()};
    plan.slurm = {.time = m_time.text(), .jobId = m_job.text()};
    if (const std::string key = withHomeFolder(connectSetting("key")); !m_config.row->isHidden())
        plan.ssh = {.configFile = withHomeFolder(m_config.text()),
                    .user = connectSetting("user"),
                    .identityFiles = key.empty() ? Names() : Names{key},
                    .jump = connectSetting("jump")};
    return plan;
}

Result<VerifyRequest> VerifyForm::request(const Plan& plan) const {
    VerifyRequest wanted{.plan = plan, .access = access(), .testsFolder = m_tests.text()};
    if (const auto seconds = parseNumber(m_limit.text()))
        wanted.limit = std::chrono::seconds(*seconds);
    if (purpose() == Purpose::Ladder) {
        for (const verify::Rung rung : verify::allRungs())
            if (m_rungs[static_cast<std::size_t>(rung)]->isChecked())
                wanted.rungs.push_back(rung);
        if (wanted.rungs.empty())
            return fail(tr("choose at least one rung").toStdString());
        if (wanted.rungs.size() == m_rungs.size())
            wanted.rungs.clear();
    } else {
        wanted.changes = readWords(m_changes.text()).value_or(Names{m_changes.text()});
        wanted.recipe = purpose() == Purpose::Sharp ? "sharp" : purpose() == Purpose::Pcie ? "pcie" : "";
        wanted.repeats = m_repeats->value();
        wanted.collective = m_collective->currentText().toStdString();
        if (!wanted.tunes())
            return fail(tr("name a change, as NAME=VALUE").toStdString());
    }
    wanted.folder = newVerifyFolder(withHomeFolder(m_parent.text().empty() ? "~" : m_parent.text()), wanted.tunes());
    return wanted;
}

} // namespace weft::ui
