textures/keep/sky
{
	qer_editorimage textures/keep/sky_up
	surfaceparm sky
	skyParms textures/keep/sky 512 -
	{
		map textures/keep/clouds
		blendFunc blend
		tcMod scale 2 2
		tcMod scroll 0.01 0.004
	}
}

textures/keep/water
{
	surfaceparm water
	cull none
	emb_mirror 0.2 0.7
	{
		map textures/keep/water
		blendFunc blend
		rgbGen const ( 0.7 0.7 0.7 )
		alphaGen const 0.45
		tcMod turb 0 0.04 0 0.2
		tcMod scroll 0.03 0.02
	}
}

textures/keep/glass
{
	{
		map textures/keep/glass
		blendFunc blend
	}
}

textures/keep/grate
{
	{
		map textures/keep/grate
		alphaFunc GE128
	}
	{
		map $lightmap
		blendFunc filter
	}
}

textures/keep/banner
{
	surfaceparm nonsolid
	cull none
	{
		map textures/keep/banner
		alphaFunc GE128
	}
	{
		map $lightmap
		blendFunc filter
	}
}

textures/keep/flame
{
	surfaceparm nonsolid
	cull none
	deformVertexes autosprite
	{
		clampMap textures/keep/flame
		blendFunc add
		tcMod stretch sin 0.95 0.05 0 3.1
	}
}

textures/keep/mirror
{
	emb_mirror 0.9 1
	{
		map $whiteimage
		rgbGen const ( 0.1 0.14 0.16 )
	}
}
