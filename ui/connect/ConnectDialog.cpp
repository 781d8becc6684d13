#include "ui/connect/ConnectDialog.h"

#include "base/HostRange.h"
#include "store/SavedCluster.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Prompts.h"
#include "ui/widgets/Tabs.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QRegularExpressionValidator>
#include <QSettings>
#include <QTabBar>
#include <QToolButton>

namespace weft::ui {
namespace {

constexpr std::array connectWays{Via::Ssh, Via::Slurm, Via::Kubectl};

QString connectKey(std::string_view field) { return QStringLiteral("connect/") + qs(field); }

QString aboutWay(Via via) {
    switch (via) {
    case Via::Slurm:
        return QObject::tr("Runs the probe with `srun`, and so sees what a job sees. You are shown the request before "
                           "it takes an allocation.");
    case Via::Kubectl:
        return QObject::tr("Runs the probe in running Pods with `kubectl exec`. With no Pod named, it reads what "
                           "Kubernetes says of its Nodes.");
    default:
        return QObject::tr("Runs one read-only script on each node, using your SSH config, agent and keys. It needs no "
                           "root and installs nothing.");
    }
}

} // namespace

ConnectDialog::ConnectDialog(QWidget* parent, const QString& hosts, Purpose purpose)
    : QDialog(parent), m_ways(named(new Tabs, "ways", tr("How to reach the nodes"))),
      m_about(new Label({}, Mark::Muted)), m_form(new QFormLayout), m_client(named(new QComboBox, "client")),
      m_sudo(named(new QCheckBox(tr("Try sudo -n, to read ACS")), "sudo")),
      m_add(named(new QCheckBox(tr("Add to the open cluster")), "add")), m_more(named(new QToolButton, "more")),
      m_status(named(new Label, "connectStatus")), m_connect(button(tr("Connect"), "start", Emphasis::Main)),
      m_purpose(purpose) {
    setObjectName("connectDialog");
    setWindowTitle(tr("Connect to nodes"));
    for (const QString& way : {tr("SSH"), tr("Slurm"), tr("Kubernetes")})
        m_ways->addTab(way);
    m_ways->setCurrentIndex(hosts.isEmpty() ? QSettings().value(connectKey("way")).toInt() : 0);
    addFields();
    if (!hosts.isEmpty())
        m_fields.at("hosts").edit->setText(hosts);
    m_more->setText(tr("More options"));
    m_more->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_more->setAutoRaise(true);
    m_more->setCheckable(true);
    // Nothing that was remembered takes effect unseen.
    m_more->setChecked(std::ranges::any_of(
        m_fields, [this](const auto& field) { return field.second.isExtra && !text(field.first.c_str()).empty(); }));
    m_add->setHidden(purpose != Purpose::NewOrAdd);
    m_connect->setDefault(true);
    m_status->setMinimumHeight(2 * em());
    m_status->setAlignment(Qt::AlignTop);
    QPushButton* cancel = button(tr("Cancel"), "cancel");
    m_about->setFixedSize(36 * em(), 5 * em() / 2);
    setLayout(padded(column({column({m_ways, rule()}, 0), m_about, m_form, m_add, m_status,
                             row({m_more, Stretch{}, cancel, m_connect})},
                            em() * 2 / 3),
                     em(), em()));
    layout()->setSizeConstraint(QLayout::SetFixedSize);

    connect(m_ways, &QTabBar::currentChanged, this, [this] {
        refresh();
        if (!m_ways->hasFocus())
            focusFirstField();
    });
    connect(m_more, &QToolButton::toggled, this, &ConnectDialog::refresh);
    connect(m_sudo, &QCheckBox::toggled, this, &ConnectDialog::refresh);
    connect(m_client, &QComboBox::currentIndexChanged, this, &ConnectDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_connect, &QPushButton::clicked, this, &ConnectDialog::accept);
    connect(m_add, &QCheckBox::toggled, this, &ConnectDialog::refresh);
    if (purpose == Purpose::JobView)
        askForJobView();
    refresh();
    focusFirstField();
}

std::string ConnectDialog::clusterName() const {
    if (const QString given = m_name->text().trimmed(); !given.isEmpty())
        return given.toStdString();
    return SavedCluster::freeName(text("context") + text("hosts") + text("partition"));
}

void ConnectDialog::focusFirstField() { m_fields.at(via() == Via::Kubectl ? "pods" : "hosts").edit->setFocus(); }

void ConnectDialog::askForJobView() {
    setWindowTitle(tr("Probe from inside a job"));
    m_ways->setCurrentIndex(std::max(QSettings().value(connectKey("way")).toInt(), 1));
    m_ways->setTabVisible(0, false);
}

void ConnectDialog::addFields() {
    const std::vector<Via> all(connectWays.begin(), connectWays.end());
    QPushButton* hostfile = button(tr("From file…"), "hostfile");
    connect(hostfile, &QPushButton::clicked, this, &ConnectDialog::loadHostfile);
    addField("hosts", tr("&Hosts"), {}, {Via::Ssh, Via::Slurm}, false, hostfile);
    addField("pods", tr("&Pods"), tr("names, or none to use the selector"), {Via::Kubectl}, false);
    addField("selector", tr("&Selector"), tr("such as app=trainer"), {Via::Kubectl}, false);
    addField("namespace", tr("&Namespace"), tr("from your kubeconfig"), {Via::Kubectl}, false);
    addField("context", tr("Conte&xt"), tr("from your kubeconfig"), {Via::Kubectl}, false);
    m_name = named(new QLineEdit, "clusterName", tr("Keep as"));
    m_form->addRow(captionFor(tr("Keep as"), m_name), m_name);
    connect(m_name, &QLineEdit::textEdited, this, &ConnectDialog::refresh);
    addField("partition", tr("&Partition"), tr("Slurm's default"), {Via::Slurm}, false);
    addField("account", tr("&Account"), tr("Slurm's default"), {Via::Slurm}, false);
    addField("nodes", tr("&Nodes"), tr("how many, when no host is named"), {Via::Slurm}, false);
    addField("gpus", tr("&GPUs per node"), tr("where a job sees only the GPUs that it asks for"), {Via::Slurm}, false);
    addField("login", tr("&Login node"), tr("run from there; leave empty to run from here"), all, false);
    addField("user", tr("&User"), tr("from your SSH config"), all, false);
    addField("jump", tr("&Jump host"), tr("a bastion, as for ssh -J"), all, false);
    addField("time", tr("Job &time"), tr("what the allocation asks for, as for srun --time"), {Via::Slurm}, true);
    addField("job", tr("Jo&b id"), tr("probe inside a job that is running"), {Via::Slurm}, true);
    addField("image", tr("&Image"), tr("probe inside this container, through pyxis"), {Via::Slurm}, true);
    addField("container", tr("Con&tainer"), tr("the Pod's default"), {Via::Kubectl}, true);
    addFileField("key", tr("&Key file"), tr("your agent and usual keys"));
    addFileField("config", tr("SSH con&fig"), QStringLiteral("~/.ssh/config"));
    addField("fanout", tr("At &once"), tr("%1 hosts").arg(NodeAccess().fanout), all, true);
    addField("timeout", tr("Ti&me limit"), tr("%1 seconds for each host").arg(NodeAccess().timeout.count()), all, true);
    for (const char* number : {"nodes", "gpus", "fanout", "timeout"})
        m_fields.at(number).edit->setValidator(
            new QRegularExpressionValidator(QRegularExpression(QStringLiteral("([1-9][0-9]{0,3})?")), this));
    m_client->addItems({tr("Automatic"), tr("Built in (libssh)"), tr("The system's ssh")});
    m_form->addRow(tr("SSH cli&ent"), m_client);
    m_form->addRow(QString(), m_sudo);
    m_form->setHorizontalSpacing(em());
    m_form->setVerticalSpacing(em() / 2);
    m_form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
}

QLineEdit* ConnectDialog::addField(const char* name, const QString& label, const QString& hint,
                                   std::vector<Via> applies, bool isExtra, QWidget* beside) {
    QLineEdit* edit = named(new QLineEdit, name, QString(label).remove(u'&'));
    edit->setMaxLength(std::numeric_limits<int>::max());
    edit->setText(QSettings().value(connectKey(name)).toString());
    edit->setPlaceholderText(hint);
    QWidget* line = beside ? widgetOf(row({edit, beside})) : edit;
    m_form->addRow(captionFor(label, edit), line);
    m_fields.emplace(name, Field{line, edit, std::move(applies), isExtra});
    connect(edit, &QLineEdit::textEdited, this, &ConnectDialog::refresh);
    return edit;
}

void ConnectDialog::addFileField(const char* name, const QString& label, const QString& hint) {
    QPushButton* browse = button(tr("Choose…"), "browse");
    QLineEdit* edit = addField(name, label, hint, {connectWays.begin(), connectWays.end()}, true, browse);
    connect(browse, &QPushButton::clicked, this, [this, edit] {
        if (const QString path = askFileToOpen(this, edit->accessibleName()); !path.isEmpty())
            edit->setText(path);
        refresh();
    });
}

Via ConnectDialog::via() const { return connectWays.at(static_cast<std::size_t>(m_ways->currentIndex())); }

bool ConnectDialog::applies(const std::string& name) const {
    const bool isForSsh = contains(Names{"user", "jump"}, name);
    return contains(m_fields.at(name).applies, via()) &&
           (!isForSsh || via() == Via::Ssh || !m_fields.at("login").edit->text().trimmed().isEmpty());
}

std::string ConnectDialog::text(const char* name) const {
    return applies(name) ? m_fields.at(name).edit->text().trimmed().toStdString() : "";
}

Result<NodeAccess> ConnectDialog::plan() const {
    NodeAccess plan{.via = via(), .login = text("login"), .sudo = m_sudo->isChecked()};
    plan.ssh = {.client = static_cast<SshClient>(m_client->currentIndex()),
                .configFile = withHomeFolder(text("config")),
                .user = text("user"),
                .identityFiles = text("key").empty() ? Names() : Names{withHomeFolder(text("key"))},
                .jump = text("jump")};
    plan.slurm = {.account = text("account"),
                  .partition = text("partition"),
                  .time = text("time"),
                  .jobId = text("job"),
                  .image = text("image"),
                  .nodes = parseNumber(text("nodes")),
                  .gpusPerNode = parseNumber(text("gpus"))};
    plan.kube = {text("context"), text("namespace"), text("selector"), text("container")};
    plan.fanout = parseNumber(text("fanout")).value_or(plan.fanout);
    if (const auto seconds = parseNumber(text("timeout")))
        plan.timeout = std::chrono::seconds(*seconds);
    const std::string hosts = text("hosts") + text("pods");
    if (hosts.empty())
        return plan;
    return expandHosts(hosts).map([&plan](Names names) {
        plan.hosts = std::move(names);
        return plan;
    });
}

void ConnectDialog::loadHostfile() {
    const QString path = askFileToOpen(this, tr("Read hosts from a file"));
    if (path.isEmpty())
        return;
    if (const auto hosts = readHostfile(path.toStdString())) {
        m_fields.at("hosts").edit->setText(qs(foldHosts(*hosts)));
        refresh();
    } else {
        m_status->setTone(Mark::Error);
        m_status->setWords(sentence(hosts.error().text()));
    }
}

void ConnectDialog::refresh() {
    const bool more = m_more->isChecked();
    m_more->setIcon(icon(more ? "expanded" : "collapsed"));
    m_about->setWords(aboutWay(via()));
    for (const auto& [name, field] : m_fields)
        m_form->setRowVisible(field.row, applies(name) && (more || !field.isExtra));
    m_fields.at("hosts").edit->setPlaceholderText(via() == Via::Ssh ? tr("such as gpu[01-04], dgx7")
                                                                    : tr("leave empty to let Slurm choose"));
    m_form->setRowVisible(m_client, more);
    m_form->setRowVisible(m_sudo, more);

    const bool isNew = !addsToCluster() && m_purpose != Purpose::JobView;
    const auto saved = SavedCluster::named(clusterName());
    m_form->setRowVisible(m_name, isNew);
    m_name->setPlaceholderText(qs(clusterName()));
    const auto wanted = isNew && !saved ? fail(saved.error()) : plan();
    const bool lacksHosts = wanted && wanted->via == Via::Ssh && wanted->hosts.empty();
    m_connect->setEnabled(wanted && !lacksHosts);
    m_status->setTone(wanted ? Mark::Muted : Mark::Error);
    constexpr qsizetype longest = 300;
    m_status->setWords(!wanted      ? sentence(wanted.error().text())
                       : lacksHosts ? tr("Name the hosts to probe. Ranges and commas work as in Slurm.")
                                    : tr("The same as `%1`")
                                          .arg(qs(probeCommandLine(*wanted)).left(longest) +
                                               (isNew ? qs(" -o " + saved->source()) : QString())));
}

void ConnectDialog::accept() {
    if (!m_connect->isEnabled())
        return;
    QSettings settings;
    if (m_purpose != Purpose::JobView)
        settings.setValue(connectKey("way"), m_ways->currentIndex());
    for (const auto& [name, field] : m_fields)
        if (m_purpose != Purpose::JobView || name != "hosts")
            settings.setValue(connectKey(name), field.edit->text());
    QDialog::accept();
}

} // namespace weft::ui
