#include "ui/verify/VerifyForm.h"

#include "base/Words.h"
#include "ui/verify/RunVerdict.h"
#include "ui/widgets/Disclosure.h"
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

namespace weft::ui {
namespace {

QBoxLayout* captioned(const QString& caption, QWidget* field) {
    return column({captionFor(caption, field), field}, em() / 4);
}

} // namespace

std::string VerifyForm::Field::text() const { return row->isHidden() ? "" : edit->text().trimmed().toStdString(); }

VerifyForm::VerifyForm()
    : m_kind(named(new QComboBox, "verifyKind", tr("What to measure"))),
      m_way(named(new QComboBox, "verifyWay", tr("How to reach the nodes"))),
      m_collective(named(new QComboBox, "verifyCollective")), m_repeats(named(new QSpinBox, "verifyRepeats")) {
    m_kind->addItems(
        {tr("Prove the fabric"), tr("Try changes of setting"), tr("Try SHARP"), tr("Try the PCIe recipe")});
    m_way->addItems({tr("Over SSH"), tr("Through Slurm"), tr("As Kubernetes jobs"), tr("On this machine")});
    auto* form = column({m_kind}, em() * 2 / 3);
    m_changes = addField(form, "verifyChanges", tr("Changes, each tried by itself"), tr("such as NCCL_MIN_CTAS=16"));
    m_tuning = makeTuningRow();
    form->addWidget(m_tuning);
    form->addWidget(m_way);
    m_login = addField(form, "verifyLogin", tr("Login node"), tr("empty to run from here"));
    m_user = addField(form, "verifyUser", tr("User"), tr("as in the SSH config"));
    m_tests =
        addField(form, "verifyTests", tr("Folder of nccl-&tests on the nodes"), tr("on the PATH"), "verify/tests");
    m_parent = addField(form, "verifyParent", tr("&Keep the results in"), tr("your home folder"), "verify/folder");
    form->addWidget(new Disclosure(tr("More"), "verifyMore", makeExtras()));
    setLayout(form);

    connect(m_way, &QComboBox::currentIndexChanged, this, [this] { m_wayIsChosen = true; });
    for (const QComboBox* box : {m_kind, m_way, m_collective})
        connect(box, &QComboBox::currentIndexChanged, this, &VerifyForm::changed);
    connect(m_repeats, &QSpinBox::valueChanged, this, &VerifyForm::changed);
    connect(this, &VerifyForm::changed, this, &VerifyForm::showFields);
    showFields();
}

// With a `setting`, the field is remembered for every cluster.
VerifyForm::Field VerifyForm::addField(QBoxLayout* to, const char* name, const QString& caption, const QString& hint,
                                       const char* setting) {
    QLineEdit* edit = named(new QLineEdit(*setting ? QSettings().value(qs(setting)).toString() : QString()), name,
                            QString(caption).remove(u'&'));
    edit->setPlaceholderText(hint);
    QWidget* line = widgetOf(captioned(caption, edit));
    to->addWidget(line);
    connect(edit, &QLineEdit::textEdited, this, [this, key = qs(setting)](const QString& text) {
        if (!key.isEmpty())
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
        QCheckBox* box = m_rungs.emplace_back(new QCheckBox(shortTitleOf(rung)));
        box->setObjectName(qs("rung-") + qs(nameOf(rung)));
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
    m_time = addField(extras, "verifyTime", tr("Time of the allocation"), tr("minutes, or HH:MM:SS"));
    m_job = addField(extras, "verifyJob", tr("Job id"), tr("to use a job that is running"));
    m_config = addField(extras, "verifyConfig", tr("SSH config"), qs("~/.ssh/config"));
    m_key = addField(extras, "verifyKey", tr("Key"), tr("as in the SSH config"));
    m_jump = addField(extras, "verifyJump", tr("Jump host"), tr("as in the SSH config"));
    return widgetOf(extras);
}

void VerifyForm::showFields() {
    m_changes.row->setVisible(purpose() == Purpose::Changes);
    m_tuning->setVisible(purpose() != Purpose::Ladder);
    m_ladder->setVisible(purpose() == Purpose::Ladder);
    m_login.row->setVisible(way() == Via::Ssh || way() == Via::Slurm);
    for (const Field& field : {m_user, m_key, m_jump, m_config})
        field.row->setVisible(way() == Via::Ssh || !m_login.text().empty());
    for (const Field& field : {m_time, m_job})
        field.row->setVisible(way() == Via::Slurm);
}

void VerifyForm::suggest(const Ways& ways, Via via, bool hasOwnFolder) {
    m_ways = ways;
    const QSignalBlocker quiet(m_way);
    if (!m_wayIsChosen)
        m_way->setCurrentIndex(static_cast<int>(via));
    const NodeAccess known = withLoginOf(ways, {});
    const Names& keys = known.ssh.identityFiles;
    for (const auto& [field, value] : {std::pair{m_login, known.login},
                                       {m_user, known.ssh.user},
                                       {m_key, keys.empty() ? "" : keys.front()},
                                       {m_jump, known.ssh.jump},
                                       {m_config, known.ssh.configFile}})
        if (!field.edit->isModified())
            field.edit->setText(qs(value));
    m_parent.row->setHidden(hasOwnFolder);
    showFields();
}

Via VerifyForm::way() const { return static_cast<Via>(m_way->currentIndex()); }
VerifyForm::Purpose VerifyForm::purpose() const { return static_cast<Purpose>(m_kind->currentIndex()); }

NodeAccess VerifyForm::access() const {
    NodeAccess access = withLoginOf(m_ways, {.via = way(), .slurm = {.time = m_time.text(), .jobId = m_job.text()}});
    access.login = m_login.text();
    access.ssh.user = m_user.text();
    access.ssh.jump = m_jump.text();
    access.ssh.configFile = withHomeFolder(m_config.text());
    if (m_key.edit->isModified() || m_key.row->isHidden())
        access.ssh.identityFiles = m_key.text().empty() ? Names() : Names{withHomeFolder(m_key.text())};
    return access;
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
    if (!m_parent.row->isHidden())
        wanted.folder =
            newVerifyFolder(withHomeFolder(m_parent.text().empty() ? "~" : m_parent.text()), wanted.tunes());
    return wanted;
}

} // namespace weft::ui
