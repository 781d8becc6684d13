#include "ui/connect/ConnectDialog.h"

#include "base/HostRange.h"
#include "store/SavedCluster.h"
#include "ui/connect/FoundList.h"
#include "ui/connect/PathView.h"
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
#include <QScrollArea>
#include <QTabBar>
#include <QToolButton>

namespace weft::ui {
namespace {

QString aboutWay(Via via) {
    switch (via) {
    case Via::Slurm: return QObject::tr("Sees what a job sees. You are shown the request before it is sent.");
    case Via::Kubectl: return QObject::tr("Looks inside running Pods, or with none named, at the list of Nodes.");
    default: return QObject::tr("Runs one read-only script. It needs no root and installs nothing.");
    }
}

} // namespace

ConnectDialog::ConnectDialog(QWidget* parent, ConnectForm start)
    : QDialog(parent), m_start(std::move(start)), m_ways(named(new Tabs, "ways", tr("How to reach the nodes"))),
      m_about(new Label({}, Mark::Muted)), m_form(new QFormLayout), m_client(named(new QComboBox, "client")),
      m_sudo(named(new QCheckBox(tr("Try sudo, to read ACS and the switches")), "sudo")),
      m_scan(named(new QCheckBox(tr("Scan the InfiniBand switches, this once")), "scanFabric")),
      m_add(named(new QCheckBox(tr("Add to the open cluster")), "add")), m_more(named(new QToolButton, "more")),
      m_status(named(new Label, "connectStatus")),
      m_connect(button(m_start.failure ? tr("Try again") : tr("Connect"), "start", Emphasis::Main)),
      m_found(new FoundList([this] { return wayIn(); })) {
    setObjectName("connectDialog");
    setWindowTitle(tr("Connect to nodes"));
    for (const QString& way : {tr("SSH"), tr("Slurm"), tr("Kubernetes")})
        m_ways->addTab(way);
    addFields();
    layOut();
    m_name->setText(qs(m_start.name));
    m_add->setChecked(m_start.adds);
    m_add->setVisible(m_start.purpose == ConnectForm::Purpose::NewOrAdd);
    fill(m_start.access);
    if (m_start.purpose == ConnectForm::Purpose::JobView) {
        setWindowTitle(tr("Probe from inside a job"));
        m_ways->setTabVisible(0, false);
        m_found->offerOnlyJobs();
    }

    connect(m_ways, &QTabBar::currentChanged, this, [this] {
        refresh();
        if (!m_ways->hasFocus() && !m_found->isAncestorOf(focusWidget()))
            focusFirstField();
    });
    connect(m_more, &QToolButton::toggled, this, &ConnectDialog::refresh);
    m_scan->setToolTip(tr("Runs ibnetdiscover on one node of each subnet. It changes nothing, but sends management "
                          "packets to every switch, and takes root or sudo."));
    connect(m_scan, &QCheckBox::toggled, this, &ConnectDialog::refresh);
    connect(m_sudo, &QCheckBox::toggled, this, &ConnectDialog::refresh);
    connect(m_client, &QComboBox::currentIndexChanged, this, &ConnectDialog::refresh);
    connect(m_connect, &QPushButton::clicked, this, &ConnectDialog::accept);
    connect(m_add, &QCheckBox::toggled, this, &ConnectDialog::refresh);
    connect(m_found, &FoundList::chosen, this, &ConnectDialog::take);
    refresh();
    focusFirstField();
}

void ConnectDialog::layOut() {
    m_more->setText(tr("More options"));
    m_more->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_more->setAutoRaise(true);
    m_more->setCheckable(true);
    m_connect->setDefault(true);
    m_status->setFixedWidth(36 * em());
    m_status->setMinimumHeight(2 * em());
    m_status->setAlignment(Qt::AlignTop);
    QPushButton* cancel = button(tr("Cancel"), "cancel");
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    m_about->setWordWrap(false);
    m_about->setFixedWidth(36 * em());
    // With every option shown, the form is higher than a small screen.
    auto* fields = column({m_form, m_add, Stretch{}}, em() * 2 / 3);
    fields->setContentsMargins(0, 0, em() / 4, 0);
    QScrollArea* scroller = scrolling(fields);
    scroller->setFixedSize(36 * em(), 26 * em());
    auto* own =
        column({column({m_ways, rule()}, 0), m_about, scroller, m_status, row({m_more, Stretch{}, cancel, m_connect})},
               em() * 2 / 3);
    auto* whole = column({row({m_found, own}, em() * 3 / 2)}, em());
    if (m_start.failure)
        whole->insertWidget(0, pictureOf(*m_start.failure));
    setLayout(padded(whole, em(), em()));
    layout()->setSizeConstraint(QLayout::SetFixedSize);
}

void ConnectDialog::fill(const NodeAccess& access) {
    ConnectFields fields = fieldsOf(access);
    for (const auto& [name, field] : m_fields) {
        field.edit->setText(qs(fields[name]));
        field.edit->setCursorPosition(0);
    }
    m_ways->setCurrentIndex(static_cast<int>(std::ranges::find(connectWays, access.via) - connectWays.begin()));
    m_client->setCurrentIndex(static_cast<int>(access.ssh.client));
    m_sudo->setChecked(access.sudo);
    // Nothing that was filled in takes effect unseen.
    m_scan->setChecked(access.scansFabric);
    if (access.sudo || access.scansFabric || access.ssh.client != SshClient::Auto ||
        std::ranges::any_of(m_fields, [&](const auto& field) {
            return field.second.isExtra && applies(field.first) && !fields[field.first].empty();
        }))
        m_more->setChecked(true);
}

// The list stays that of the file that the form names.
void ConnectDialog::take(const Offer& offer) {
    const std::string configFile = wayIn().ssh.configFile;
    m_start.access = offer.access;
    m_start.stem = offer.stem;
    if (offer.access.ssh.configFile.empty())
        m_start.access.ssh.configFile = configFile;
    fill(m_start.access);
    refresh();
}

void ConnectDialog::focusFirstField() { m_fields.at(via() == Via::Kubectl ? "pods" : "hosts").edit->setFocus(); }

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
    addField("jump", tr("&Jump host"), tr("a bastion to go through"), all, false);
    addField("time", tr("Job &time"), tr("minutes that the allocation asks for"), {Via::Slurm}, true);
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
    m_form->addRow(QString(), m_scan);
    m_form->setHorizontalSpacing(em());
    m_form->setVerticalSpacing(em() / 2);
    m_form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
}

QLineEdit* ConnectDialog::addField(const char* name, const QString& label, const QString& hint,
                                   std::vector<Via> applies, bool isExtra, QWidget* beside) {
    QLineEdit* edit = named(new QLineEdit, name, QString(label).remove(u'&'));
    edit->setMaxLength(std::numeric_limits<int>::max());
    edit->setPlaceholderText(hint);
    QWidget* line = beside ? widgetOf(row({edit, beside})) : edit;
    m_form->addRow(captionFor(label, edit), line);
    m_fields.emplace(name, Field{line, edit, std::move(applies), isExtra});
    connect(edit, &QLineEdit::textEdited, this,
            [this, namesIt = contains(Names{"hosts", "context", "partition"}, name)] {
                if (namesIt)
                    m_start.stem.clear();
                refresh();
            });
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
    const bool isForSsh = contains(Names{"user", "jump", "key", "config"}, name);
    return contains(m_fields.at(name).applies, via()) &&
           (!isForSsh || via() == Via::Ssh || !m_fields.at("login").edit->text().trimmed().isEmpty());
}

ConnectFields ConnectDialog::typed() const {
    ConnectFields fields;
    for (const auto& [name, field] : m_fields)
        fields[name] = field.edit->text().trimmed().toStdString();
    return fields;
}

NodeAccess ConnectDialog::wayIn() const {
    ConnectFields fields = typed();
    fields.erase("hosts");
    NodeAccess way{.ssh = m_start.access.ssh};
    way.ssh.client = static_cast<SshClient>(m_client->currentIndex());
    way = withFields(way, fields).value();
    way.via = via();
    way.kube.context = fields["context"];
    return way;
}

Result<ConnectForm> ConnectDialog::form() const {
    ConnectForm form{m_start.purpose, m_start.access, m_name->text().trimmed().toStdString(), m_start.stem,
                     m_add->isChecked()};
    form.access.via = via();
    form.access.sudo = m_sudo->isChecked();
    form.access.scansFabric = m_scan->isChecked();
    form.access.ssh.client = static_cast<SshClient>(m_client->currentIndex());
    return withFields(form.access, typed()).map([&form](NodeAccess access) {
        form.access = std::move(access);
        return form;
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
    m_form->setRowVisible(m_client, more && applies("user"));
    m_form->setRowVisible(m_sudo, more);
    m_form->setRowVisible(m_scan, more);

    m_found->follow();

    const bool isNew = !m_add->isChecked() && m_start.purpose != ConnectForm::Purpose::JobView;
    auto wanted = form();
    const std::string name = wanted ? wanted->clusterName() : "";
    const auto saved = SavedCluster::named(name);
    if (wanted && isNew && !saved)
        wanted = fail(saved.error());
    m_form->setRowVisible(m_name, isNew);
    m_name->setPlaceholderText(qs(name));
    const bool lacksHosts = wanted && via() == Via::Ssh && wanted->access.hosts.empty();
    m_connect->setEnabled(wanted && !lacksHosts);
    m_status->setTone(wanted ? Mark::Muted : Mark::Error);
    constexpr qsizetype longest = 300;
    m_status->setWords(!wanted      ? sentence(wanted.error().text())
                       : lacksHosts ? tr("Name the hosts to probe. Ranges and commas work as in Slurm.")
                                    : tr("The same as `%1`")
                                          .arg(qs(probeCommandLine(wanted->access)).left(longest) +
                                               (isNew ? qs(" -o " + saved->source()) : QString())));
}

void ConnectDialog::accept() {
    if (m_connect->isEnabled())
        QDialog::accept();
}

} // namespace weft::ui
