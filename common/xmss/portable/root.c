/* RFC 8391, algorithm 13 for each layer, on the tree that the signer shares. */
#include "xmss/xmss.h"

hbs_status hbs_xmss_compute_root(hbs_verifier *verifier, hbs_source *signature)
{
    if (!hbs_tree_has_room(verifier->set, &hbs_xmss_suite)) {
        return HBS_BAD_ARGUMENT;
    }
    return hbs_xmss_root_on_suite(verifier, signature, &hbs_xmss_suite);
}
