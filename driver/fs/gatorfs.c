// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/fs/gatorfs.h"

#include <linux/fs_context.h>
#include <linux/slab.h>

#include "protocol/gatorfs.h"

#define NAME_SIZE 48
#define NUMBER_SIZE 50

struct gatorfs_node {
	char name[NAME_SIZE];
	umode_t mode;
	unsigned long inode;
	const struct file_operations *operations;
	s64 *value;
	int (*set)(s64 *value, s64 wanted);
	/* Only ever set from NULL to a finished node, so readers take no lock. */
	struct gatorfs_node *first_child;
	struct gatorfs_node *next_sibling;
	struct gatorfs_node *older; /* in the list of all nodes */
};

static const struct file_operations folder_operations;
static const struct inode_operations folder_inode_operations;

static struct gatorfs_node root = {
	.mode = S_IFDIR | 0755,
	.inode = 1,
	.operations = &folder_operations,
};

static DEFINE_MUTEX(adding);
static struct gatorfs_node *newest = &root;

/* The acquires pair with the release in add_node(). */
#define for_each_child(child, folder)                                     \
	for ((child) = smp_load_acquire(&(folder)->first_child); (child); \
	     (child) = smp_load_acquire(&(child)->next_sibling))

struct gatorfs_node *gatorfs_root(void)
{
	return &root;
}

static struct gatorfs_node *add_node(struct gatorfs_node *folder, const char *name,
				     const struct gatorfs_node *model)
{
	struct gatorfs_node *node = folder ? kmemdup(model, sizeof(*model), GFP_KERNEL) : NULL;
	struct gatorfs_node **link;

	if (!node)
		return NULL;
	strscpy(node->name, name, sizeof(node->name));

	mutex_lock(&adding);
	node->inode = newest->inode + 1;
	node->older = newest;
	newest = node;
	link = &folder->first_child;
	while (*link)
		link = &(*link)->next_sibling;
	smp_store_release(link, node);
	mutex_unlock(&adding);
	return node;
}

struct gatorfs_node *gatorfs_add_folder(struct gatorfs_node *folder, const char *format, ...)
{
	struct gatorfs_node model = { .mode = root.mode, .operations = &folder_operations };
	char name[NAME_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(name, sizeof(name), format, arguments);
	va_end(arguments);
	return add_node(folder, name, &model);
}

int gatorfs_add_file(struct gatorfs_node *folder, const char *name, umode_t mode,
		     const struct file_operations *operations)
{
	struct gatorfs_node model = { .mode = S_IFREG | mode, .operations = operations };

	return add_node(folder, name, &model) ? 0 : -ENOMEM;
}

static ssize_t number_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	const struct gatorfs_node *node = file_inode(file)->i_private;
	char text[NUMBER_SIZE];
	int length = snprintf(text, sizeof(text), "%lld\n", READ_ONCE(*node->value));

	return simple_read_from_buffer(buffer, size, position, text, length);
}

static ssize_t number_write(struct file *file, const char __user *buffer, size_t size,
			    loff_t *position)
{
	const struct gatorfs_node *node = file_inode(file)->i_private;
	char text[NUMBER_SIZE];
	s64 wanted;
	int result;

	if (!node->set)
		return -EACCES;
	if (*position || size >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, buffer, size))
		return -EFAULT;
	text[size] = '\0';
	if (strlen(text) != size || kstrtos64(strim(text), 0, &wanted))
		return -EINVAL;
	result = node->set(node->value, wanted);
	return result ? result : (ssize_t)size;
}

static const struct file_operations number_operations = {
	.owner = THIS_MODULE,
	.read = number_read,
	.write = number_write,
	.llseek = default_llseek,
};

int gatorfs_add_number(struct gatorfs_node *folder, const char *name, s64 *value,
		       int (*set)(s64 *value, s64 wanted))
{
	struct gatorfs_node model = {
		.mode = S_IFREG | (set ? 0644 : 0444),
		.operations = &number_operations,
		.value = value,
		.set = set,
	};

	return add_node(folder, name, &model) ? 0 : -ENOMEM;
}

void gatorfs_free_nodes(void)
{
	while (newest != &root) {
		struct gatorfs_node *node = newest;

		newest = node->older;
		kfree(node);
	}
}

static struct inode *make_inode(struct super_block *super, struct gatorfs_node *node)
{
	struct inode *inode = new_inode(super);

	if (!inode)
		return NULL;
	inode->i_ino = node->inode;
	inode->i_mode = node->mode;
	inode->i_fop = node->operations;
	inode->i_private = node;
	simple_inode_init_ts(inode);
	if (S_ISDIR(node->mode))
		inode->i_op = &folder_inode_operations;
	return inode;
}

static struct dentry *folder_lookup(struct inode *parent, struct dentry *dentry, unsigned int flags)
{
	const struct gatorfs_node *folder = parent->i_private;
	struct gatorfs_node *node;

	for_each_child(node, folder) {
		struct inode *inode;

		if (strcmp(node->name, dentry->d_name.name))
			continue;
		inode = make_inode(parent->i_sb, node);
		return inode ? d_splice_alias(inode, dentry) : ERR_PTR(-ENOMEM);
	}
	/* No negative entry is kept: the name may appear when a CPU comes online. */
	return ERR_PTR(-ENOENT);
}

static int folder_iterate(struct file *file, struct dir_context *context)
{
	const struct gatorfs_node *folder = file_inode(file)->i_private;
	struct gatorfs_node *node;
	loff_t position = 2;

	if (!dir_emit_dots(file, context))
		return 0;
	for_each_child(node, folder) {
		if (position++ < context->pos)
			continue;
		if (!dir_emit(context, node->name, strlen(node->name), node->inode,
			      S_ISDIR(node->mode) ? DT_DIR : DT_REG))
			break;
		context->pos = position;
	}
	return 0;
}

static const struct inode_operations folder_inode_operations = {
	.lookup = folder_lookup,
};

static const struct file_operations folder_operations = {
	.owner = THIS_MODULE,
	.read = generic_read_dir,
	.iterate_shared = folder_iterate,
	.llseek = generic_file_llseek,
};

static const struct super_operations super_operations = {
	.statfs = simple_statfs,
};

static int fill_super(struct super_block *super, struct fs_context *context)
{
	super->s_blocksize = PAGE_SIZE;
	super->s_blocksize_bits = PAGE_SHIFT;
	super->s_maxbytes = MAX_LFS_FILESIZE;
	super->s_magic = GATORFS_MAGIC;
	super->s_op = &super_operations;
	super->s_time_gran = 1;
	super->s_root = d_make_root(make_inode(super, &root));
	return super->s_root ? 0 : -ENOMEM;
}

static int get_tree(struct fs_context *context)
{
	return get_tree_single(context, fill_super);
}

static const struct fs_context_operations context_operations = {
	.get_tree = get_tree,
};

static int init_context(struct fs_context *context)
{
	context->ops = &context_operations;
	return 0;
}

static struct file_system_type gatorfs_type = {
	.owner = THIS_MODULE,
	.name = "gatorfs",
	.init_fs_context = init_context,
	.kill_sb = kill_anon_super,
};
MODULE_ALIAS_FS("gatorfs");

int gatorfs_register(void)
{
	return register_filesystem(&gatorfs_type);
}

void gatorfs_unregister(void)
{
	unregister_filesystem(&gatorfs_type);
}
